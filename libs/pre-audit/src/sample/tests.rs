use a11yfarm_proto::SketchedLink;

use super::*;

fn page(path: &str, heading: &str, template: u32, links: &[(&str, &str)]) -> Crawled {
    let link =
        |(path, name): &(&str, &str)| SketchedLink { url: format!("https://town.test{path}"), name: name.to_string() };
    let sketch = Sketch {
        structure: (template..template + 10).collect(),
        links: links.iter().map(link).collect(),
        ..Sketch::default()
    };
    Crawled {
        url: format!("https://town.test{path}").parse().unwrap(),
        title: "Ville".into(),
        heading: heading.into(),
        sketch,
    }
}

fn town() -> Vec<Crawled> {
    let links = [("/p/7", "Accessibilité : non conforme"), ("/login", "Se connecter"), ("/aides", "Aide au logement")];
    let mut pages = vec![
        page("/", "Ville", 0, &links),
        page("/aides", "Aide au logement", 100, &[]),
        page("/p/7", "Notre engagement", 100, &[]),
        page("/nous-contacter/", "Une question ?", 101, &[]),
        page("/agenda", "Agenda", 200, &[]),
        page("/budget", "Budget", 100, &[("/budget.pdf", "Budget 2026")]),
        page("/inscription", "Cantine", 100, &[]),
    ];
    pages[6].sketch.forms.push(1);
    pages.extend((0..20).map(|number| page(&format!("/actu/{number}"), "Actualité", 102, &[])));
    pages
}

#[test]
fn each_page_has_its_reason_and_what_is_absent_is_said() {
    let sample = propose(&town(), Locale::En);
    let told: Vec<_> =
        sample.pages.iter().map(|it| format!("{} {}", it.url.replace("https://town.test", ""), it.reason)).collect();
    let expected = [
        "/ Mandatory page: home. Template of 1 page.",
        "/nous-contacter/ Mandatory page: contact. Template of 25 pages.",
        "/p/7 Mandatory page: accessibility.",
        "/inscription Form: if it starts a process, add its later steps.",
        "/budget PDF document.",
        "/agenda Template of 1 page.",
    ];
    assert_eq!(told[..6], expected);
    assert!(matches!(&told[6..], [drawn] if drawn.ends_with("Drawn at random.")), "{told:?}");
    let login = "Login (a link that was not followed leads to https://town.test/login)";
    assert_eq!(sample.absent, ["Legal notice", "Site map", "Help", login]);
    assert!(matches!(&sample.documents[..], [document] if document.is_in_sample && document.name == "Budget 2026"));
}

#[test]
fn a_site_of_many_templates_gives_a_sample_that_an_audit_takes() {
    let pages: Vec<_> = (0..200).map(|number| page(&format!("/{number}"), "Page", number * 100, &[])).collect();
    let sample = propose(&pages, Locale::En);
    assert_eq!((sample.pages.len(), sample.messages.len()), (44, 1));
    assert_eq!(HashSet::<&String>::from_iter(sample.pages.iter().map(|page| &page.name)).len(), 44);
}
