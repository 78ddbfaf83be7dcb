#[test]
#[ignore]
fn scratch() {
    let dir = std::env::var("OBS").unwrap();
    let pages: Vec<a11yfarm_audit::Observation> =
        serde_json::from_slice(&std::fs::read(format!("{dir}.json")).unwrap()).unwrap();
    let out = a11yfarm_audit::judge(&pages, a11yfarm_rgaa::AuditType::Full);
    std::fs::write(format!("{dir}.out.json"), serde_json::to_vec(&out).unwrap()).unwrap();
}
