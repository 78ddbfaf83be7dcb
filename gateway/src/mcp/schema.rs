//! Tool schemas from our types, in the plain form that every client's validator and model takes.

use std::sync::Arc;

use a11yfarm_proto::{conditions, options::OPTIONS};
use rmcp::model::{JsonObject, Tool};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, json_schema, transform::RecursiveTransform};
use serde_json::{Value, json};
use strum::VariantNames;

use super::fit::Detail;

pub fn tool<Input: JsonSchema, Output: JsonSchema>(name: &'static str, title: &str, description: &'static str) -> Tool {
    tool_with_pictures::<Input>(name, title, description)
        .with_raw_output_schema(schema::<Output>(SchemaSettings::draft2020_12().for_serialize()))
}

/// An output schema would demand structured content, which hides pictures from some clients.
pub fn tool_with_pictures<Input: JsonSchema>(name: &'static str, title: &str, description: &'static str) -> Tool {
    let mut input = SchemaSettings::draft2020_12().for_deserialize().with_transform(RecursiveTransform(without_null));
    if name != "analyze" {
        input = input.with_transform(RecursiveTransform(without_step_fields));
    }
    Tool::new(name, description, schema::<Input>(input)).with_title(title)
}

/// For a tool whose default answer may be shortened.
pub fn with_detail(mut tool: Tool) -> Tool {
    let detail =
        json!({ "type": "string", "enum": Detail::VARIANTS, "description": "full: never shorten the answer." });
    Arc::make_mut(&mut tool.input_schema)["properties"]["detail"] = detail;
    tool
}

/// Gives each option of `analyze` that takes one of a few words their list.
pub fn with_words(mut analyze: Tool) -> Tool {
    let arguments = &mut Arc::make_mut(&mut analyze.input_schema)["properties"];
    for option in OPTIONS {
        if let Some(words) = option.words.as_ref().filter(|words| !words.has_aliases) {
            arguments[option.name]["enum"] = words.listed.into();
        }
    }
    analyze
}

/// Adds to a tool's own arguments those that it shares with `analyze`, whose schema alone describes them.
pub fn with_options(mut tool: Tool, analyze: &Tool, names: impl Iterator<Item = &'static str>) -> Tool {
    let own = &mut Arc::make_mut(&mut tool.input_schema)["properties"];
    names.for_each(|name| own[name] = outline(&analyze.input_schema["properties"][name]));
    tool
}

/// For a tool that takes one value of each of the visitor's conditions, or several.
pub fn with_several_conditions(mut tool: Tool) -> Tool {
    let own = &mut Arc::make_mut(&mut tool.input_schema)["properties"];
    for name in conditions::NAMES {
        let one = own[name].take();
        own[name] = json!({ "anyOf": [one, { "type": "array", "items": one }] });
    }
    tool
}

/// Its types alone.
fn outline(schema: &Value) -> Value {
    let kept =
        schema.as_object().into_iter().flatten().filter_map(|(keyword, value)| match (keyword.as_str(), value) {
            ("type", _) => Some((keyword.clone(), value.clone())),
            ("items", _) => Some((keyword.clone(), outline(value))),
            ("anyOf", Value::Array(forms)) => Some((keyword.clone(), forms.iter().map(outline).collect())),
            _ => None,
        });
    Value::Object(kept.collect())
}

fn without_step_fields(schema: &mut Schema) {
    if schema.get("properties").is_some_and(|fields| fields.get("action").is_some()) {
        *schema = json_schema!({ "type": "object" });
    }
}

fn schema<T: JsonSchema>(settings: SchemaSettings) -> Arc<JsonObject> {
    let settings = settings.with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let mut schema = settings.with_transform(RecursiveTransform(tidy)).into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.remove("description");
    Arc::new(std::mem::take(schema.ensure_object()))
}

/// Formats such as `uint32` are Rust's, and validators warn of them. Brackets were escaped for Rust's own manual.
fn tidy(schema: &mut Schema) {
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace(r"\[", "[").replace(r"\]", "]");
    }
    schema.remove("format");
    schema.remove("default");
}

/// An optional argument is better left out than null, and some models refuse a list of types.
fn without_null(schema: &mut Schema) {
    if let Some(kind @ Value::Array(_)) = schema.get_mut("type") {
        *kind = kind[0].take();
    }
}
