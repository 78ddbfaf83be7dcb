//! What a PDF file declares for assistive technology.

use lopdf::{Dictionary, Document, LoadOptions, Object, decode_text_string};
use regex::Regex;

const MAX_STREAM_BYTES: usize = 32 << 20;

#[derive(Debug, PartialEq)]
pub struct Pdf {
    pub is_tagged: bool,
    pub title: String,
    pub language: String,
    pub pages: usize,
}

impl Pdf {
    /// None if it is no PDF that can be read without a password.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let options = LoadOptions { max_decompressed_size: Some(MAX_STREAM_BYTES), ..LoadOptions::default() };
        let document = Document::load_mem_with_options(bytes, options).ok().filter(|it| !it.is_encrypted())?;
        let catalog = document.catalog().ok()?;
        let dictionary = |parent, key| entry(&document, parent, key).and_then(|object| object.as_dict().ok());
        let text = |parent, key| entry(&document, parent, key).and_then(|object| decode_text_string(object).ok());
        let title = dictionary(&document.trailer, "Info").and_then(|info| text(info, "Title"));
        let title = title.filter(|title| !title.trim().is_empty()).or_else(|| title_in_metadata(&document, catalog));
        Some(Self {
            // A tree that holds nothing is what some exports leave.
            is_tagged: dictionary(catalog, "StructTreeRoot").is_some_and(|tree| tree.has(b"K")),
            title: title.unwrap_or_default().trim().to_owned(),
            language: text(catalog, "Lang").unwrap_or_default(),
            pages: document.get_pages().len(),
        })
    }
}

fn entry<'a>(document: &'a Document, parent: &'a Dictionary, key: &str) -> Option<&'a Object> {
    parent.get_deref(key.as_bytes(), document).ok()
}

/// PDF 2.0 has no other.
fn title_in_metadata(document: &Document, catalog: &Dictionary) -> Option<String> {
    let stream = entry(document, catalog, "Metadata")?.as_stream().ok()?;
    let xml = stream.decompressed_content_with_limit(MAX_STREAM_BYTES).unwrap_or_else(|_| stream.content.clone());
    let title = Regex::new(r"<dc:title>\s*<rdf:Alt>\s*<rdf:li[^>]*>([^<]+)").expect("a valid pattern");
    Some(html_escape::decode_html_entities(&title.captures(&String::from_utf8_lossy(&xml))?[1]).into_owned())
}

#[cfg(test)]
mod tests {
    use lopdf::{Stream, dictionary};
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn file(fill: impl FnOnce(&mut Document) -> Dictionary) -> Vec<u8> {
        let mut document = Document::with_version("1.7");
        let pages = document.add_object(dictionary! { "Type" => "Pages", "Kids" => vec![], "Count" => 0 });
        let mut catalog = fill(&mut document);
        catalog.extend(&dictionary! { "Type" => "Catalog", "Pages" => pages });
        let catalog = document.add_object(catalog);
        document.trailer.set("Root", catalog);
        let mut bytes = Vec::new();
        document.save_to(&mut bytes).unwrap();
        bytes
    }

    fn tagged() -> Vec<u8> {
        file(|document| {
            let xml = "<dc:title><rdf:Alt><rdf:li xml:lang='x-default'>Eau &amp; feu</rdf:li></rdf:Alt></dc:title>";
            let metadata = document.add_object(Stream::new(dictionary! {}, xml.into()));
            let tree = document.add_object(dictionary! { "K" => dictionary! { "S" => "Document" } });
            dictionary! { "StructTreeRoot" => tree, "Lang" => Object::string_literal("fr-FR"), "Metadata" => metadata }
        })
    }

    #[test]
    fn tags_title_and_language_are_read() {
        let expected = Pdf { is_tagged: true, title: "Eau & feu".into(), language: "fr-FR".into(), pages: 0 };
        assert_eq!(Pdf::read(&tagged()), Some(expected));
        let empty_tree = file(|_| dictionary! { "StructTreeRoot" => dictionary! {} });
        assert_eq!(Pdf::read(&empty_tree).map(|pdf| (pdf.is_tagged, pdf.title)), Some((false, String::new())));
        assert_eq!(Pdf::read(b"<html>"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(18), ..ProptestConfig::default() })]

        #[test]
        fn damage_gives_a_file_no_tags(place: prop::sample::Index, byte: u8) {
            let mut bytes = file(|_| dictionary! {});
            let place = place.index(bytes.len());
            bytes[place] = byte;
            prop_assert!(Pdf::read(&bytes).is_none_or(|pdf| !pdf.is_tagged));
        }
    }
}
