<script>
  const { products } = $props();
</script>

<select name="order"> <!-- fault: select-name 1 -->
  <option>By name</option>
  <option>By price</option>
</select>
<ul>
  {#each products as product (product.id)}
    <li>
      <img src="/photos/{product.id}.jpg" /> <!-- fault: image-alt 1 2 -->
      <h3>{product.name}</h3>
      {#if product.stock > 0}
        <button type="button" class="action">
          Add to basket
        </button>
      {:else}
        <button type="button" class="action"></button> <!-- fault: button-name 3 -->
      {/if}
    </li>
  {/each}
</ul>
