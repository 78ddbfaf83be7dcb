import { useState } from "react";
import Switch from "react-switch";
import { Panel } from "./Panel.jsx";
import { ProductList } from "./ProductList.jsx";
import SiteFooter from "./SiteFooter.jsx";

const PRODUCTS = [
  { id: "basil", name: "Basil", stock: 12 },
  { id: "chard", name: "Chard", stock: 0 },
];

export default function App() {
  const [query, setQuery] = useState("");
  const [inStock, setInStock] = useState(false);
  const shown = PRODUCTS.filter(({ id, stock }) => id.includes(query) && (stock > 0 || !inStock));

  return (
    <>
      <main>
        <h1>Seed Shop</h1>
        <p className="hint">Orders leave within two days.</p> {/* fault: color-contrast 1 */}
        <Panel title="Search" note="Results change as you type.">
          <input // fault: label 1
            type="search"
            name="query"
            autoComplete="off"
            value={query}
            onChange={(event) => setQuery(event.target.value)}
          />
          <button type="button" className="clear" onClick={() => setQuery("")} /> {/* fault: button-name 1 */}
          <div>
            <span>In stock only</span>
          </div>
          <Switch checked={inStock} onChange={setInStock} /> {/* fault: label 2 */}
        </Panel>
        <Panel title="Seeds">
          <ProductList products={shown} />
          <span>Start again</span>
          <button type="button" className="clear" onClick={() => setQuery("")} /> {/* fault: button-name 3 */}
        </Panel>
      </main>
      <SiteFooter />
    </>
  );
}
