//! A frame that axe-core has scanned, where the scripts of `probes/` then look and act.

use a11yfarm_browser::{Area, Argument, Error, Handle, Page, Point, Result, Script, World};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::{
    act::Acts,
    suspect::{Element, Suspect},
};

const PROBES: &str = include_str!(concat!(env!("OUT_DIR"), "/probes.js"));
pub const KIT: Script = Script("probeKit");

const EVENTS: &[&str] = &[
    "click",
    "mousedown",
    "mouseup",
    "pointerdown",
    "pointerup",
    "keydown",
    "keyup",
    "keypress",
    "focus",
    "focusin",
    "blur",
    "focusout",
];
const MAX_LISTENING_NODES: usize = 2000;

pub struct Frame {
    pub world: World,
    /// The path to its element; empty for the top frame.
    pub selector: Vec<String>,
    /// Its parent's place among the page's frames, and its own among that parent's.
    pub parent: Option<(usize, usize)>,
    loaded: OnceCell<()>,
}

impl Frame {
    pub fn new(world: World, selector: Vec<String>, parent: Option<(usize, usize)>) -> Self {
        Self { world, selector, parent, loaded: OnceCell::new() }
    }

    /// Its world, with the probes in it.
    pub async fn probes(&self) -> Result<&World> {
        self.loaded.get_or_try_init(|| self.world.load(PROBES)).await.map(|()| &self.world)
    }

    /// `arguments` is an array.
    pub async fn call<T: DeserializeOwned>(&self, probe: Script, function: &str, arguments: Value) -> Result<T> {
        let arguments = if let Value::Array(arguments) = arguments { arguments } else { Vec::new() };
        self.probes().await?.call(probe, function, arguments.into_iter().map(Argument::Value).collect()).await
    }

    pub async fn document(&self) -> Result<Handle> {
        self.probes().await?.handle(KIT, "document", vec![]).await?.ok_or(Error::Gone)
    }

    pub async fn describe(&self, ids: &[usize]) -> Result<Vec<Element>> {
        let mut elements: Vec<Element> = self.call(KIT, "describeAll", json!([ids])).await?;
        elements.iter_mut().for_each(|element| self.place(element));
        Ok(elements)
    }

    pub async fn describe_one(&self, id: usize) -> Result<Element> {
        self.describe(&[id]).await?.pop().ok_or(Error::Gone)
    }

    /// Makes its selector start from the top document.
    pub fn place(&self, element: &mut Element) {
        element.selector.splice(..0, self.selector.iter().cloned());
    }

    pub fn placed(&self, mut suspects: Vec<Suspect>) -> Vec<Suspect> {
        suspects.iter_mut().for_each(|suspect| self.place(&mut suspect.element));
        suspects
    }
}

/// A page and its scanned frames, the top one first.
pub struct Scene<'a> {
    pub page: &'a Page,
    pub frames: Vec<Frame>,
    pub acts: Acts,
    listened: OnceCell<()>,
}

impl<'a> Scene<'a> {
    pub fn new(page: &'a Page, frames: Vec<Frame>) -> Self {
        Self { page, frames, acts: Acts::default(), listened: OnceCell::new() }
    }

    pub fn top(&self) -> &Frame {
        &self.frames[0]
    }

    /// The frame that holds the element at `path`, and the rest of the path there.
    pub fn frame_of<'p>(&self, path: &'p [String]) -> (usize, &'p [String]) {
        let holds = |frame: &Frame| path.len() > frame.selector.len() && path.starts_with(&frame.selector);
        let at = self.frames.iter().rposition(holds).unwrap_or(0);
        (at, &path[self.frames[at].selector.len()..])
    }

    pub fn child(&self, parent: usize, index: usize) -> Option<usize> {
        self.frames.iter().position(|frame| frame.parent == Some((parent, index)))
    }

    /// Where a frame's viewport is in the top one's. `reveal` first scrolls it into view.
    pub async fn window(&self, mut at: usize, reveal: bool) -> Result<Area> {
        let mut area = Area { width: f64::MAX, height: f64::MAX, ..Area::default() };
        while let Some((parent, index)) = self.frames[at].parent {
            let outer: Area = self.frames[parent].call(KIT, "frameArea", json!([index, reveal])).await?;
            area = Area { width: area.width.min(outer.width), height: area.height.min(outer.height), ..area };
            (area, at) = (area.moved(outer.x, outer.y), parent);
        }
        Ok(area)
    }

    /// Scrolls to an element and gives the point where the mouse meets it.
    pub async fn aim(&self, at: usize, id: usize) -> Result<Option<Point>> {
        let point: Option<Point> = self.frames[at].call(KIT, "aim", json!([id])).await?;
        let window = self.window(at, false).await?;
        if at > 0 {
            // Input is routed to a frame by where it was last drawn.
            self.page.next_frame().await?;
        }
        Ok(point.map(|Point { x, y }| Point { x: x + window.x, y: y + window.y }))
    }

    /// Tells the probes which elements listen for the mouse, keys and focus.
    pub async fn listen(&self) -> Result<()> {
        let listen = async || {
            for frame in &self.frames {
                let found = frame.world.listening(&frame.document().await?, EVENTS, MAX_LISTENING_NODES).await?;
                let events: Value = found.iter().map(|(_, events)| json!(events)).collect();
                let nodes = found.iter().map(|(node, _)| Argument::Handle(node));
                frame
                    .world
                    .call::<()>(KIT, "noteListeners", [events.into()].into_iter().chain(nodes).collect())
                    .await?;
            }
            Ok(())
        };
        self.listened.get_or_try_init(listen).await.map(drop)
    }

    /// Puts focus and scrolling back as `hold` found them.
    pub async fn put_back(&self) -> Result<()> {
        for frame in self.frames.iter().rev() {
            frame.call::<()>(KIT, "putBack", json!([])).await?;
        }
        Ok(())
    }
}
