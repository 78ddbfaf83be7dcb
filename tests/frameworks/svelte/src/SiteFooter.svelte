<footer>
  <h2>About the shop</h2>
  <img src="data:," /> <!-- fault: image-alt 3 -->
  <ul>
    <li class="fact">Open from Monday to Friday</li>
    <li class="fact">Seeds are packed by hand</li>
    <li class="fact">Returns are free for a month</li>
    <li class="fact">Every packet shows its year</li>
    <li class="fact">Schools pay half</li>
  </ul>
  <p class="social">
    <a class="icon" href="/feed.xml"></a> <!-- fault: link-name 1 -->
  </p>
</footer>
