//! A frame of the scan, and the calls into our scripts there.

mod bundler;
mod bundles;

use std::sync::Arc;

use a11yfarm_browser::{Area, Argument, Error, Handle, Page, Result, Script, World};
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::{act::Acts, finding::Element};
pub use bundles::Bundle;

/// The global under which [`load`] leaves the exports of `page/bundles/scan.js`.
pub const SCAN: Script = Script("a11yfarm");

/// Gives a [`Frame`] a typed method for each of these exports.
macro_rules! calls {
    ($($method:ident = $export:literal($($name:ident: $kind:ty),*) -> $answer:ty;)*) => {
        #[allow(private_interfaces, reason = "a call is used where its types are defined")]
        impl $crate::scene::Frame {
            $(pub(crate) async fn $method(&self, $($name: $kind),*) -> a11yfarm_browser::Result<$answer> {
                self.world.call($crate::scene::SCAN, $export, vec![$(serde_json::json!($name).into()),*]).await
            })*
        }
    };
}
pub(crate) use calls;

calls! {
    describe_all = "describeAll"(ids: &[usize]) -> Vec<Element>;
    frame_area = "frameArea"(index: usize) -> Area;
    viewport = "viewport"() -> Area;
    hear_delegated = "hearDelegated"() -> ();
}

/// Loads axe-core, then our scripts.
pub async fn load(world: &World, axe_core: &str) -> Result<()> {
    world.load(axe_core).await?;
    world.load(&format!("void (globalThis.{} = {})", SCAN.0, Bundle::Scan.script().0)).await
}

const EVENTS: &[&str] = &[
    "click",
    "mousedown",
    "mouseup",
    "pointerdown",
    "pointerup",
    "mouseenter",
    "mouseover",
    "pointerenter",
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
    pub has_custom_elements: bool,
}

impl Frame {
    /// Loads axe-core and our scripts there.
    pub async fn enter(
        world: World,
        axe_core: &str,
        selector: Vec<String>,
        parent: Option<(usize, usize)>,
    ) -> Result<Self> {
        load(&world, axe_core).await?;
        world.before_leaving(&format!("{}.leave()", SCAN.0));
        Ok(Self { world, selector, parent, has_custom_elements: false })
    }

    /// As `enter`, but where our scripts already are, they keep what they know.
    pub async fn enter_again(
        world: World,
        axe_core: &str,
        selector: Vec<String>,
        parent: Option<(usize, usize)>,
    ) -> Result<Self> {
        const PROBE: Script = Script(r#"({ isLoaded: () => typeof globalThis.a11yfarm?.runAxe === "function" })"#);
        if world.call(PROBE, "isLoaded", vec![]).await? {
            return Ok(Self { world, selector, parent, has_custom_elements: false });
        }
        Self::enter(world, axe_core, selector, parent).await
    }

    pub async fn document(&self) -> Result<Handle> {
        self.world.handle(SCAN, "ownDocument", vec![]).await?.ok_or(Error::Gone)
    }

    pub async fn describe(&self, ids: &[usize]) -> Result<Vec<Element>> {
        let mut elements = if ids.is_empty() { Vec::new() } else { self.describe_all(ids).await? };
        elements.iter_mut().for_each(|element| self.place(element));
        Ok(elements)
    }

    pub async fn describe_one(&self, id: usize) -> Result<Element> {
        self.describe(&[id]).await?.pop().ok_or(Error::Gone)
    }

    /// Makes its selector start from the top document.
    pub fn place(&self, element: &mut Element) {
        element.selector.splice(..0, self.selector.iter().cloned());
        element.rect.take_if(|_| self.parent.is_some());
    }
}

/// A page and its scanned frames, the top one first.
pub struct Scene<'a> {
    pub page: &'a Page,
    pub frames: Vec<Frame>,
    /// Shared by the scenes of one document.
    pub acts: Arc<Acts>,
    unheard: OnceCell<Vec<usize>>,
}

impl<'a> Scene<'a> {
    pub fn new(page: &'a Page, frames: Vec<Frame>, acts: Arc<Acts>) -> Self {
        Self { page, frames, acts, unheard: OnceCell::new() }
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

    /// Paths in the frame at `at`, as axe-core takes them: a part for each frame on the way.
    pub fn in_axe_form(&self, mut at: usize, path: &[String]) -> Value {
        let mut parts = vec![path];
        while let Some((parent, _)) = self.frames[at].parent {
            parts.insert(0, &self.frames[at].selector[self.frames[parent].selector.len()..]);
            at = parent;
        }
        crate::axe::path_of(parts)
    }

    pub fn child(&self, parent: usize, index: usize) -> Option<usize> {
        self.frames.iter().position(|frame| frame.parent == Some((parent, index)))
    }

    /// Where a frame's viewport is in the top one's.
    pub async fn window(&self, mut at: usize) -> Result<Area> {
        let mut area = Area { width: f64::MAX, height: f64::MAX, ..Area::default() };
        while let Some((parent, index)) = self.frames[at].parent {
            let outer = self.frames[parent].frame_area(index).await?;
            area = Area { width: area.width.min(outer.width), height: area.height.min(outer.height), ..area };
            (area, at) = (area.moved(outer.x, outer.y), parent);
        }
        Ok(area)
    }

    /// Tells our scripts which elements listen for the mouse, keys and focus. Gives how many each frame has too many.
    pub async fn listen(&self) -> Result<&Vec<usize>> {
        let listen = async || {
            let mut unheard = Vec::new();
            for frame in &self.frames {
                let (found, more) =
                    frame.world.listening(&frame.document().await?, EVENTS, MAX_LISTENING_NODES).await?;
                let events: Value = found.iter().map(|(_, events)| json!(events)).collect();
                let nodes = found.iter().map(|(node, _)| Argument::Handle(node));
                let arguments = [events.into()].into_iter().chain(nodes).collect();
                frame.world.call::<()>(SCAN, "noteListeners", arguments).await?;
                unheard.push(more);
            }
            self.top().hear_delegated().await?;
            self.page.evaluate_in_console::<IgnoredAny>(&Bundle::Delegated.script().expression()).await?;
            Ok(unheard)
        };
        self.unheard.get_or_try_init(listen).await
    }
}
