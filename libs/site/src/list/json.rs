//! A JSON array of addresses and entries, alone or as the `urls` of a pa11y-ci file.

use serde_json::Value;

use super::builder::{Builder, Entry, not_an_address};
use crate::{Error, address::typed, text::NOT_UTF8};

pub fn read(text: &str, list: &mut Builder) -> Result<(), Error> {
    if let Some(line) = text.lines().position(|line| line.contains('\u{fffd}')) {
        return Err(Error(format!("line {} {NOT_UTF8}", line + 1)));
    }
    let mut document: Value = serde_json::from_str(text).map_err(|error| {
        Error(format!("the list is not valid JSON: {error} (JSON has no comments, single quotes or final commas)"))
    })?;
    if document.get("defaults").is_some() {
        list.notice("the file's \"defaults\" are not read; give them as flags or settings".into());
    }
    let key = ["urls", "pages"].into_iter().find(|key| document.get(key).is_some());
    let Value::Array(items) = key.map(|key| document[key].take()).unwrap_or(document) else {
        return Err(Error("a JSON list is an array, or an object with an array named \"urls\"".into()));
    };
    for (index, mut item) in items.into_iter().enumerate() {
        let place = format!("entry {}", index + 1);
        let Some(written) = item.get("url").unwrap_or(&item).as_str().map(str::trim) else {
            return Err(Error(format!("{place} must be an address, or an object with one as its \"url\"")));
        };
        let url = typed(written).ok_or_else(|| not_an_address(&place, written))?;
        if item.is_object() {
            item["url"] = url.as_str().into();
            list.add(place, item.to_string(), Entry::Json(item));
        } else {
            list.page(place, written, url, None)?;
        }
    }
    Ok(())
}
