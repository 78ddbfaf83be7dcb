//! Which declaration gives an element its colour, as the browser's own cascade has it.

use chromiumoxide_cdp::cdp::browser_protocol::{
    css::{self, GetMatchedStylesForNodeParams, GetStyleSheetTextParams},
    dom::{self, BackendNodeId, DescribeNodeParams, GetDocumentParams, RequestNodeParams},
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use crate::{Handle, Result, World};

const PROPERTY: &str = "color";
/// These hand the choice to the parent.
const INHERITING: [&str; 3] = ["inherit", "unset", "currentcolor"];

pub struct ColourSetting {
    /// None for a style attribute.
    pub selector: Option<String>,
    pub value: String,
    pub is_important: bool,
    /// The id of its sheet, then its line and its column there, from 0. A rule that a script inserted has no place.
    pub place: Option<(String, u32, u32)>,
}

pub struct Sheet {
    /// For a `<style>` element, the document's.
    pub url: String,
    /// It has an address of its own.
    pub is_file: bool,
    pub map_url: Option<String>,
    /// The file that Vite made it from.
    pub vite_id: Option<String>,
    pub text: String,
}

/// A frame's styles, open to questions until it is dropped.
pub struct Styles<'a> {
    world: &'a World,
    sheets: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Matched {
    inline_style: Style,
    /// The weakest first.
    #[serde(rename = "matchedCSSRules")]
    matches: Vec<Match>,
    /// The parent's first.
    inherited: Vec<Matched>,
}

#[derive(Deserialize)]
struct Match {
    rule: Rule,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    selector_list: Text,
    origin: String,
    style: Style,
}

#[derive(Deserialize)]
struct Text {
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Style {
    style_sheet_id: Option<String>,
    css_properties: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Property {
    name: String,
    value: String,
    important: bool,
    /// It is in a comment.
    disabled: bool,
    parsed_ok: Option<bool>,
    range: Option<Range>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Range {
    start_line: u32,
    start_column: u32,
}

impl Style {
    fn colour(&self, selector: Option<&str>) -> Option<ColourSetting> {
        let counts =
            |it: &&Property| it.name.eq_ignore_ascii_case(PROPERTY) && !it.disabled && it.parsed_ok != Some(false);
        // Each is listed as it is written, with its place, and again as it was parsed.
        let winner = self.css_properties.iter().filter(counts).max_by_key(|it| (it.important, it.range.is_some()))?;
        let place = self.style_sheet_id.clone().zip(winner.range.as_ref()).filter(|_| selector.is_some());
        Some(ColourSetting {
            selector: selector.map(str::to_owned),
            value: winner.value.split('!').next().unwrap_or_default().trim().to_owned(),
            is_important: winner.important,
            place: place.map(|(sheet, range)| (sheet, range.start_line, range.start_column)),
        })
    }
}

impl Matched {
    /// None if the colour is the browser's own.
    fn colour(&self) -> Option<ColourSetting> {
        for element in std::iter::once(self).chain(&self.inherited) {
            let of_rules = element.matches.iter().filter_map(|Match { rule }| {
                Some((rule.style.colour(Some(&rule.selector_list.text))?, rule.origin == "regular"))
            });
            let all = of_rules.chain(element.inline_style.colour(None).map(|inline| (inline, true)));
            match all.max_by_key(|(setting, _)| setting.is_important) {
                Some((setting, _)) if INHERITING.contains(&setting.value.to_lowercase().as_str()) => {}
                Some((setting, is_authors)) => return is_authors.then_some(setting),
                None => {}
            }
        }
        None
    }
}

impl World {
    pub async fn styles(&self) -> Result<Styles<'_>> {
        let mut styles = Styles { world: self, sheets: Vec::new() };
        self.session.call_as::<IgnoredAny, _>(GetDocumentParams::builder().depth(0).build()).await?;
        self.session.call(css::EnableParams::default()).await?;
        styles.sheets = self.take_announced();
        Ok(styles)
    }
}

impl Styles<'_> {
    /// Of all the sheets. The browser goes through them for each call of [`Self::colour_of`].
    pub fn characters(&self) -> usize {
        self.sheets.iter().filter_map(|added| added["header"]["length"].as_f64()).sum::<f64>() as usize
    }

    pub async fn colour_of(&self, element: &Handle) -> Result<Option<ColourSetting>> {
        let session = &self.world.session;
        let node = session.call(RequestNodeParams::new(element.0.clone())).await?.node_id;
        Ok(session.call_as::<Matched, _>(GetMatchedStylesForNodeParams::new(node)).await?.colour())
    }

    pub async fn sheet(&self, id: &str) -> Result<Option<Sheet>> {
        let mut headers = self.sheets.iter().map(|added| &added["header"]);
        let Some(header) = headers.find(|header| header["styleSheetId"] == id) else { return Ok(None) };
        let (session, mut vite_id) = (&self.world.session, None);
        if let Some(owner) = header["ownerNode"].as_i64() {
            let describe = DescribeNodeParams::builder().backend_node_id(BackendNodeId::new(owner)).depth(0).build();
            let described: Value = session.call_as(describe).await?;
            let attributes = Vec::<String>::deserialize(&described["node"]["attributes"]).unwrap_or_default();
            vite_id = attributes.chunks_exact(2).find(|pair| pair[0] == "data-vite-dev-id").map(|pair| pair[1].clone());
        }
        Ok(Some(Sheet {
            url: header["sourceURL"].as_str().unwrap_or_default().to_owned(),
            is_file: header["isInline"] != true && header["sourceURL"] != "",
            map_url: header["sourceMapURL"].as_str().filter(|url| !url.is_empty()).map(str::to_owned),
            text: session.call(GetStyleSheetTextParams::new(id.to_owned())).await?.text,
            vite_id,
        }))
    }
}

impl Drop for Styles<'_> {
    /// The browser would go on reporting each change of the document.
    fn drop(&mut self) {
        self.world.session.send(css::DisableParams::default());
        self.world.session.send(dom::DisableParams::default());
    }
}
