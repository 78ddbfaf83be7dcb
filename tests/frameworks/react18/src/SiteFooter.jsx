const SiteFooter = () => (
  <footer>
    <h2>About the shop</h2>
    <img src="/photos/greenhouse.jpg" /> {/* fault: image-alt 3 */}
    <ul>
      <li className="fact">Open from Monday to Friday</li>
      <li className="fact">Seeds are packed by hand</li>
      <li className="fact">Returns are free for a month</li>
      <li className="fact">Every packet shows its year</li>
      <li className="fact">Schools pay half</li>
    </ul>
    <a className="icon" href="/feed.xml"></a> {/* fault: link-name 1 */}
  </footer>
);

export default SiteFooter;
