//! Real mouse and key events.

use a11yfarm_proto::keys::Chord;
use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType as Key, DispatchMouseEventParams, DispatchMouseEventType as Mouse,
    InsertTextParams, MouseButton,
};

use crate::{Page, Result};

#[derive(serde::Deserialize, Clone, Copy, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// Longer text is pasted, as a person would.
const MAX_TYPED_BYTES: usize = 128;

impl Page {
    pub async fn hover(&self, Point { x, y }: Point) -> Result<()> {
        self.session.call(DispatchMouseEventParams::new(Mouse::MouseMoved, x, y)).await.map(drop)
    }

    pub async fn click(&self, point: Point) -> Result<()> {
        self.hover(point).await?;
        for (kind, buttons) in [(Mouse::MousePressed, 1), (Mouse::MouseReleased, 0)] {
            let event = DispatchMouseEventParams {
                button: Some(MouseButton::Left),
                buttons: Some(buttons),
                click_count: Some(1),
                ..DispatchMouseEventParams::new(kind, point.x, point.y)
            };
            self.session.call(event).await?;
        }
        Ok(())
    }

    pub async fn press(&self, chord: &Chord) -> Result<()> {
        let down = if chord.text().is_some() { Key::KeyDown } else { Key::RawKeyDown };
        for (kind, text) in [(down, chord.text()), (Key::KeyUp, None)] {
            let event = DispatchKeyEventParams {
                key: Some(chord.key.clone()),
                code: Some(chord.code.clone()),
                text: text.map(str::to_owned),
                windows_virtual_key_code: Some(chord.key_code.into()),
                modifiers: Some(chord.modifiers.into()),
                ..DispatchKeyEventParams::new(kind)
            };
            self.session.call(event).await?;
        }
        Ok(())
    }

    /// Types `text` over what is selected in the focused field.
    pub async fn replace_selection(&self, text: &str) -> Result<()> {
        if text.is_empty() {
            return self.press(&Chord::parse("Delete").expect("a known key")).await;
        }
        // A typed line break or tab would submit the form or leave the field.
        if text.len() > MAX_TYPED_BYTES || !text.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()) {
            return self.session.call(InsertTextParams::new(text)).await.map(drop);
        }
        for character in text.chars() {
            self.press(&Chord::of_character(character)).await?;
        }
        Ok(())
    }
}
