//! Runs our scripts in a frame, in an isolated world: they share its DOM but none of its globals.

use std::sync::Arc;

use chromiumoxide_cdp::cdp::{
    browser_protocol::{
        dom::{BackendNodeId, DescribeNodeParams, ResolveNodeParams},
        page::CreateIsolatedWorldParams,
    },
    js_protocol::runtime::{CallArgument, CallFunctionOnParams, EvaluateParams, ExecutionContextId},
};
use serde::{Deserialize, de::DeserializeOwned, de::IgnoredAny};
use serde_json::Value;

use crate::{Error, Result, connection::Session, events::Events};

/// An expression that gives an object of functions: a `.js` file, or a global that a library has defined.
#[derive(Clone, Copy)]
pub struct Script(pub &'static str);

impl Script {
    /// In parentheses, and without the semicolon that ends its file.
    pub fn expression(self) -> String {
        format!("({})", self.0.trim_end().trim_end_matches(';'))
    }
}

/// An object that stays in the page.
#[derive(Clone)]
pub struct Handle(pub(crate) String);

pub enum Argument<'a> {
    Value(Value),
    Handle(&'a Handle),
}

impl<T: Into<Value>> From<T> for Argument<'_> {
    fn from(value: T) -> Self {
        Self::Value(value.into())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evaluation<T> {
    result: T,
    exception_details: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Remote<T> {
    value: Option<T>,
    object_id: Option<String>,
}

impl<T> Evaluation<T> {
    fn into_result(self) -> Result<T> {
        let Some(details) = self.exception_details else { return Ok(self.result) };
        let description = details["exception"]["description"].as_str().or(details["text"].as_str());
        Err(Error::Refused(description.and_then(|text| text.lines().next()).unwrap_or("a script failed").to_owned()))
    }
}

#[derive(Clone)]
pub struct World {
    pub(crate) events: Arc<Events>,
    pub(crate) session: Session,
    pub(crate) frame: String,
    pub(crate) context: ExecutionContextId,
}

impl PartialEq for World {
    fn eq(&self, other: &Self) -> bool {
        (&self.session.id, self.context) == (&other.session.id, other.context)
    }
}

impl World {
    pub(crate) async fn enter(events: Arc<Events>, session: Session, frame: String) -> Result<Self> {
        let world = CreateIsolatedWorldParams {
            world_name: Some("a11yfarm".into()),
            ..CreateIsolatedWorldParams::new(frame.clone())
        };
        let context = session.call(world).await?.execution_context_id;
        Ok(Self { events, session, frame, context })
    }

    /// The world inside a frame element of this one, whichever process it runs in.
    pub async fn inside(&self, frame_element: &Handle) -> Result<Self> {
        let described = self.describe(frame_element).await?;
        let frame = described["frameId"].as_str().ok_or(Error::Gone)?;
        let own_session = self.events.state.borrow().frame_sessions.get(frame).cloned();
        let session = own_session.map_or_else(|| self.session.clone(), |id| self.session.connection.session(&id));
        Self::enter(self.events.clone(), session, frame.to_owned()).await
    }

    /// Runs a library, for the globals that it defines.
    pub async fn load(&self, source: &str) -> Result<()> {
        let evaluate = EvaluateParams { context_id: Some(self.context), ..EvaluateParams::new(source) };
        self.session.call_as::<Evaluation<IgnoredAny>, _>(evaluate).await?.into_result().map(drop)
    }

    /// Has `expression` run here before an attached tab is left, however the scan ends.
    pub fn before_leaving(&self, expression: &str) {
        let evaluate = EvaluateParams { context_id: Some(self.context), ..EvaluateParams::new(expression) };
        crate::lock(&self.events.farewells).push((self.session.clone(), evaluate));
    }

    /// Evaluates `expression` among the globals of the page's own scripts, which can tamper with it.
    /// `node` is any node of this frame.
    pub async fn evaluate_as_page(&self, node: &Handle, expression: &str) -> Result<Value> {
        Ok(self.as_page(node, expression, true).await?.value.unwrap_or_default())
    }

    pub(crate) async fn handle_as_page(&self, node: &Handle, expression: &str) -> Result<Handle> {
        self.as_page(node, expression, false).await?.object_id.map(Handle).ok_or(Error::Gone)
    }

    async fn as_page(&self, node: &Handle, expression: &str, by_value: bool) -> Result<Remote<Value>> {
        let id = self.node_number(node).await?;
        let resolve = ResolveNodeParams::builder().backend_node_id(BackendNodeId::new(id)).build();
        let resolved: Value = self.session.call_as(resolve).await?;
        let call = CallFunctionOnParams {
            object_id: resolved["object"]["objectId"].as_str().map(|id| id.to_owned().into()),
            return_by_value: Some(by_value),
            ..CallFunctionOnParams::new(format!("function () {{ return {expression} }}"))
        };
        self.session.call_as::<Evaluation<Remote<Value>>, _>(call).await?.into_result()
    }

    /// By which the browser knows it.
    pub async fn node_number(&self, node: &Handle) -> Result<i64> {
        self.describe(node).await?["backendNodeId"].as_i64().ok_or(Error::Gone)
    }

    async fn describe(&self, node: &Handle) -> Result<Value> {
        let describe = DescribeNodeParams::builder().object_id(node.0.clone()).depth(0).build();
        Ok(self.session.call_as::<Value, _>(describe).await?["node"].take())
    }

    /// Calls one function of `script` and reads what it returns or resolves to.
    pub async fn call<T: DeserializeOwned>(
        &self,
        script: Script,
        function: &str,
        arguments: Vec<Argument<'_>>,
    ) -> Result<T> {
        match self.invoke::<T>(script, function, arguments, true).await?.value {
            Some(value) => Ok(value),
            None => T::deserialize(Value::Null).map_err(|_| Error::Refused(format!("{function} returned nothing"))),
        }
    }

    /// Like `call`, for a function that returns an object of the page, or null.
    pub async fn handle(&self, script: Script, function: &str, arguments: Vec<Argument<'_>>) -> Result<Option<Handle>> {
        Ok(self.invoke::<IgnoredAny>(script, function, arguments, false).await?.object_id.map(Handle))
    }

    async fn invoke<T: DeserializeOwned>(
        &self,
        script: Script,
        function: &str,
        arguments: Vec<Argument<'_>>,
        by_value: bool,
    ) -> Result<Remote<T>> {
        let functions = script.expression();
        let arguments = arguments.into_iter().map(|argument| match argument {
            Argument::Value(value) => CallArgument::builder().value(value).build(),
            Argument::Handle(handle) => CallArgument::builder().object_id(handle.0.clone()).build(),
        });
        let call = CallFunctionOnParams {
            arguments: Some(arguments.collect()),
            execution_context_id: Some(self.context),
            return_by_value: Some(by_value),
            await_promise: Some(true),
            ..CallFunctionOnParams::new(format!("function (...given) {{ return {functions}.{function}(...given); }}"))
        };
        self.session.call_as::<Evaluation<Remote<T>>, _>(call).await?.into_result()
    }
}
