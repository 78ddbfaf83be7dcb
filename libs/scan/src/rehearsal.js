// Fills a blank page with the commonest kinds of element, some of them faulty.
({
  fill() {
    document.body.innerHTML = `<nav aria-label="Site"><ul><li><a href="#top">Home</a></li></ul></nav>
      <main><h1>Title</h1><p style="color: silver">Text <a href="#more"><b>link</b></a></p><img width="20" height="20">
      <form><label>Name <input></label><select></select><button aria-expanded="false">Send</button></form>
      <table><tr><th>Head</th></tr><tr><td>Cell</td></tr></table></main>`;
  },
});
