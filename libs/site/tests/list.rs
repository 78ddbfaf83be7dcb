use a11yfarm_site::list::{Entry, parse};
use proptest::prelude::*;
use serde_json::json;

use crate::{as_saved, assert_says, seeded, url};

/// Each page as `address` or `address name`, with `https://a.fr` left off.
#[track_caller]
fn pages(bytes: &[u8]) -> Vec<String> {
    let list = parse(bytes).unwrap_or_else(|error| panic!("{error} in {:?}", String::from_utf8_lossy(bytes)));
    let show = |entry| match entry {
        Entry::Page { url, name } => format!("{url} {}", name.unwrap_or_default()).trim().replace("https://a.fr", ""),
        Entry::Json(entry) => entry.to_string(),
    };
    list.entries.into_iter().map(show).collect()
}

#[test]
fn plain_lists_as_people_type_them() {
    for text in [
        "https://a.fr/\nhttps://a.fr/x,y\n",
        "Pages, mars 2026\n\n# home\nhttps://a.fr/ # first\nhttps://a.fr/x,y\n# https://a.fr/old\nhttps://a.fr/\n",
        "URL\n\"https://a.fr/\"\n'https://a.fr/x,y'\n",
        "sep=;\nAdresse\nhttps://a.fr/;;\n;;\nhttps://a.fr/x,y;\n",
        "```text\n- HTTPS://A.FR\n2. <https://a.fr/x,y>\u{a0}\n```\n",
        "\"https://a.fr/\",\n“https://a.fr/x,y”\n",
        "[\"https://a.fr/\",\n\"https://a.fr/x,y\"]\n",
    ] {
        for bytes in as_saved(text) {
            assert_eq!(pages(&bytes), ["/", "/x,y"], "{text}");
        }
    }
}

#[test]
fn tables_as_spreadsheets_save_them() {
    for text in [
        "Name,URL\nHome,https://a.fr/\nÉté,\"https://a.fr/x,y\"\n",
        "name , url \nHome, https://a.fr/\nÉté, \"https://a.fr/x,y\"\n,\n",
        "sep=;\nPages de l'audit;;\nSite;https://a.fr/;\n;;\nN°;Page;ADRESSE\n1;Home;https://a.fr/\n2;Été;https://a.fr/x,y\n",
        "Page\t\t\nAddress\tTitle 1\tCanonical\nhttps://a.fr/\tHome\thttps://a.fr/c\nhttps://a.fr/x,y\tÉté\t\n",
        "#,Lien,Titre,\n#1,https://a.fr/,Home,\n# later\n#2,\"https://a.fr/x,y\",\"Été\n\",\n",
        "\"loc\";\"nom\"\n\"https://a.fr/\";\"Home\"\n\"loc\";\"nom\"\n\"https://a.fr/x,y\";\"Été\"\n",
        "Quoi;Où\nHome;https://a.fr/\nÉté;https://a.fr/x,y\n",
        "Page;Emplacement\nHome;https://a.fr/\nÉté;https://a.fr/x,y\n",
        "https://a.fr/;Home\nhttps://a.fr/x,y;Été\n",
        "https://a.fr/,Home\n\"https://a.fr/x,y\",Été\n",
        "1\tHome\thttps://a.fr/\n2\tÉté\thttps://a.fr/x,y\n",
    ] {
        for bytes in as_saved(text) {
            assert_eq!(pages(&bytes), ["/ Home", "/x,y Été"], "{text}");
        }
    }
}

#[test]
fn odd_but_clear_lists() {
    for (text, expected) in [
        (
            "a.fr\nlocalhost:3000/x\n127.0.0.1:81",
            &["http://a.fr/", "http://localhost:3000/x", "http://127.0.0.1:81/"][..],
        ),
        ("https://a.fr/1, https://a.fr/2\nhttps://a.fr/3,https://a.fr/4", &["/1", "/2", "/3", "/4"]),
        ("https://a.fr/?t=1,2\nhttps://a.fr/?t=3,4", &["/?t=1,2", "/?t=3,4"]),
        ("URL\nhttps://a.fr/Paris,Texas", &["/Paris,Texas"]),
        ("https://a.fr/#/one\nhttps://a.fr/#/two", &["/#/one", "/#/two"]),
        ("Service.fr,https://a.fr/", &["/ Service.fr"]),
    ] {
        assert_eq!(pages(text.as_bytes()), expected);
    }
}

#[test]
fn what_is_skipped_or_guessed_is_said() {
    for (text, notice) in [
        ("My site\nhttps://a.fr/", "line 1 is skipped as a title"),
        ("https://a.fr/\n\nhttps://a.fr", "line 3 repeats line 1"),
        ("https://a.fr/x,200\nhttps://a.fr/y,200", "read as part of the address"),
        ("URL,Source\nhttps://a.fr/,https://b.fr/", "only column 1"),
        ("Name,URL\n#old,https://a.fr/x\nHome,https://a.fr/", "line 2 starts with #"),
    ] {
        assert_says(parse(text.as_bytes()).unwrap().notices.join("\n"), notice);
    }
}

#[test]
fn refusals_name_the_line_and_the_cause() {
    for (bytes, cause) in [
        (&b"https://a.fr/\n\ncontact\n"[..], "line 3: \"contact\" is not"),
        (b"htps://a.fr/\nhttps://a.fr/b", "line 1"),
        (b"https//a.fr/\nhttps://a.fr/b", "line 1"),
        (b"contact.html\nhttps://a.fr/b", "line 1"),
        (b"/contact\nhttps://a.fr/", "write it in full"),
        (b"https://a.fr/1 https://a.fr/2", "one address a line"),
        (b"Name,URL\r\n\r\nHome,https://a.fr/\r\n\r\nBad,n/a\r\n", "line 5"),
        (b"Name,URL\nPage contact,oops\nHome,https://a.fr/\n", "line 2"),
        (b"Name,URL\nHome,/home\n", "line 2"),
        (b"Name,URL\nHome,https://a.fr/\nContact,\n", "line 3 has no address"),
        (b"Name,URL\nHome,https://a.fr/x,y\n", "line 2 has more cells"),
        (b"URL,Name\nhttps://a.fr/,\"Home\nhttps://a.fr/b,B\n", "close its quote"),
        (b"\xef\xbb\xbfNom;URL\nAccueil;https://a.fr/\xe9t\xe9\n", "line 2 is not UTF-8"),
        (b"PK\x03\x04\x14\0", ".xlsx"),
        (b"h\0t\0t\0p\0", "UTF-16"),
        (b"<?xml version=\"1.0\"?><urlset/>", "sitemap"),
        (b"[\"https://a.fr/\",\n]", "line 2"),
        (b"[\"https://a.fr/\", {\"name\": \"x\"}]", "entry 2"),
        (b"{\"url\": \"https://a.fr/\"}", "\"urls\""),
        (b"Name,URL\n", "no address"),
        (b"", "no address"),
    ] {
        assert_says(parse(bytes).unwrap_err(), cause);
    }
}

#[test]
fn excel_s_plain_export_is_read_and_two_names_of_one_address_are_two_pages() {
    let list =
        parse(b"Nom;URL\r\n\xc9t\xe9;https://a.fr/\r\nC\x9cur;https://a.fr/\r\nC\x9cur;https://a.fr/\r\n").unwrap();
    assert_eq!(
        list.entries,
        ["Été", "Cœur"].map(|name| Entry::Page { url: url("https://a.fr/"), name: Some(name.into()) })
    );
    assert_says(&list.notices[0], "Windows-1252");
    assert_says(&list.notices[1], "line 4 repeats line 3");
}

#[test]
fn json_entries_come_back_whole_and_keep_their_secrets() {
    let entry = json!({"url": "https://a.fr/", "before": [{"fill": "#p", "value": "hunter2"}]});
    let list = parse(json!({"defaults": {}, "urls": ["https://a.fr/", entry]}).to_string().as_bytes()).unwrap();
    assert_eq!(list.entries, [Entry::Page { url: url("https://a.fr/"), name: None }, Entry::Json(entry)]);
    assert_says(&list.notices[0], "defaults");
    let error = parse(b"ftp://me:hunter2@a.fr/\x1b[2J").unwrap_err();
    assert!(!format!("{list:?}{error}").contains("hunter2") && !error.to_string().contains('\x1b'));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_export_gives_back_its_pages(
        rows in prop::collection::btree_map("[a-z,;=]{1,8}", "[A-Zé][a-z,;\"]{0,6}", 1..6),
        separator in prop::sample::select(&b",;\t"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["Name", "URL"]).unwrap();
        for (path, name) in &rows {
            writer.write_record([name, &format!("https://a.fr/{path}")]).unwrap();
        }
        let expected: Vec<_> = rows.iter().map(|(path, name)| format!("/{path} {name}")).collect();
        prop_assert_eq!(pages(&writer.into_inner().unwrap()), expected);
    }

    #[test]
    fn no_last_line_is_dropped_in_silence(noise in "(URL|Page|sep=|https://a.fr/|[é,;\t\"#\\[ \n]){0,12}") {
        if let Ok(list) = parse(format!("{noise}\nhttps://a.fr/last\n").as_bytes()) {
            let is_last = |entry: &Entry| matches!(entry, Entry::Page { url, .. } if url.path() == "/last");
            prop_assert!(list.entries.iter().any(is_last), "{list:?}");
        }
    }
}
