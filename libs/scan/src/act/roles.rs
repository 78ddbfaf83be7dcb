//! Asks the accessibility tree for the elements that a step names by role or label.

use std::collections::BTreeMap;

use a11yfarm_browser::{Argument, Error, Result, World};
use futures::future::join_all;
use serde::Deserialize;
use serde_json::json;

use crate::scene::Bundle;

#[derive(Deserialize)]
struct Picked {
    /// A part of the path, and a node that fits it.
    fitting: Vec<(String, i64)>,
    names: Vec<String>,
}

/// Leaves them in the frame, for its script to find. Gives the names that are there, if the one asked for is not.
pub async fn look_up(world: &World, path: &[String]) -> Result<Vec<String>> {
    if !path.iter().any(|selector| selector.contains("role=") || selector.contains("getBy")) {
        return Ok(Vec::new());
    }
    let script = Bundle::Steps.script();
    let roles: Vec<String> = world.call(script, "rolesIn", vec![path.into()]).await?;
    let document = world.handle(script, "ownDocument", vec![]).await?.ok_or(Error::Gone)?;
    let mut holders = BTreeMap::new();
    for role in roles {
        holders.insert(role.clone(), world.with_role(&document, &role).await?);
    }
    let Picked { fitting, names } = world.call(script, "pickHolders", vec![path.into(), json!(holders).into()]).await?;
    let resolved = join_all(fitting.into_iter().map(async |(key, node)| Some((key, world.resolve(node).await?)))).await;
    let (keys, elements): (Vec<_>, Vec<_>) = resolved.into_iter().flatten().unzip();
    let arguments = [keys.into()].into_iter().chain(elements.iter().map(Argument::Handle));
    world.call::<()>(script, "noteHolders", arguments.collect()).await?;
    Ok(names)
}
