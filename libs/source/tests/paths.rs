//! What a page says of paths.

use a11yfarm_source::{Finder, Found, with_offsets};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::project;

fn found(finder: &Finder, path: &str, text: Option<&str>) -> String {
    match finder.find(path, text) {
        Found::File(file) => file.name.clone(),
        Found::Elsewhere => "elsewhere".into(),
        Found::Different => "different".into(),
    }
}

#[test]
fn a_file_is_known_by_its_text_wherever_the_build_ran() {
    let files = [
        ("root/shop/src/App.jsx", "\u{feff}one\r\n"),
        ("root/blog/src/App.jsx", "two\n"),
        ("root/shop/src/Same.jsx", "same"),
        ("root/blog/src/Same.jsx", "same"),
        ("root/node_modules/kit/Button.jsx", "kit"),
    ];
    let (_folder, finder) = project(&files);
    for (path, text, expected) in [
        ("/src/App.jsx", "one\n", "shop/src/App.jsx"),
        ("webpack://blog/./src/App.jsx?1f2e", "two\r\n", "blog/src/App.jsx"),
        ("/blog/src/App.jsx", "two\r", "blog/src/App.jsx"),
        (r"C:\build\shop\src\Same.jsx", "same", "shop/src/Same.jsx"),
        ("/src/Same.jsx", "same", "different"),
        ("/src/App.jsx", "another project's", "different"),
        ("/src/Absent.jsx", "one\n", "elsewhere"),
        ("/node_modules/kit/Button.jsx", "kit", "elsewhere"),
    ] {
        assert_eq!(found(&finder, path, Some(text)), expected, "{path}");
    }
}

#[test]
fn nothing_outside_the_root_is_named() {
    let (folder, finder) = project(&[("secret/Key.vue", "key"), ("root/src/Own.vue", "own")]);
    std::os::unix::fs::symlink(folder.path().join("secret"), folder.path().join("root/link")).unwrap();
    let whole = |inside: &str| folder.path().canonicalize().unwrap().join(inside).display().to_string();
    assert_eq!(found(&finder, &whole("root/src/Own.vue"), None), "src/Own.vue");
    for path in ["../secret/Key.vue", "link/Key.vue", &whole("secret/Key.vue"), &whole("root/../secret/Key.vue")] {
        assert_eq!([found(&finder, path, None), found(&finder, path, Some("key"))], ["elsewhere"; 2], "{path}");
    }
    assert_eq!(found(&finder, "/another/project/src/Own.vue", None), "elsewhere");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(15), ..ProptestConfig::default() })]

    #[test]
    fn marking_a_file_only_adds_each_tags_own_offset(html in r#"(<p>|<É |<a href='<b>'|</p>|<script>|</script>|<!--|-->|<br/>|[é\x00\n>" <]){0,14}"#) {
        let marked = with_offsets(&html);
        let marks = regex::Regex::new(r#" data-a11yfarm-at="(\d+)""#).unwrap();
        prop_assert_eq!(marks.replace_all(&marked, ""), html.as_str());
        for mark in marks.captures_iter(&marked) {
            prop_assert!(html[mark[1].parse().unwrap()..].starts_with('<'));
        }
    }
}
