// Runs among the page's own scripts, to close the two ways out that interception of requests leaves open.
(() => {
  window.open = () => (dispatchEvent(new Event("a11yfarm-popup")), null);
  WebSocket.prototype.send = () => {};
})();
