import { memo } from "react";

const ProductCard = memo(function ProductCard({ product }) {
  return (
    <li>
      <img src={`/photos/${product.id}.jpg`} /> {/* fault: image-alt 1 2 */}
      <h3>{product.name}</h3>
      {product.stock > 0 ? (
        <button type="button" className="action">
          Add to basket
        </button>
      ) : (
        <button type="button" className="action" /> // fault: button-name 2
      )}
    </li>
  );
});

export function ProductList({ products }) {
  return (
    <>
      <select name="order">{/* fault: select-name 1 */}
        <option>By name</option>
        <option>By price</option>
      </select>
      <ul>
        {products.map((product) => (
          <ProductCard key={product.id} product={product} />
        ))}
      </ul>
    </>
  );
}
