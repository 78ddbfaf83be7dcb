<script>
  import Toggle from "svelte-toggle";
  import Panel from "./Panel.svelte";
  import ProductList from "./ProductList.svelte";
  import SiteFooter from "./SiteFooter.svelte";

  const PRODUCTS = [
    { id: "basil", name: "Basil", stock: 12 },
    { id: "chard", name: "Chard", stock: 0 },
  ];

  let query = $state("");
  let inStock = $state(false);
  const shown = $derived(PRODUCTS.filter(({ id, stock }) => id.includes(query) && (stock > 0 || !inStock)));
</script>

<main>
  <h1>Seed Shop</h1>
  <p class="hint">Orders leave within two days.</p> <!-- fault: color-contrast 1 -->
  <Panel title="Search" note="Results change as you type.">
    <!-- fault: label 1 --> <input
      bind:value={query}
      type="search"
      name="query"
      autocomplete="off"
      spellcheck="false"
    />
    <button type="button" class="clear" onclick={() => (query = "")}></button> <!-- fault: button-name 1 -->
    <div>
      <span>In stock only</span>
    </div>
    <Toggle bind:toggled={inStock} label="" /> <!-- fault: button-name 2 -->
  </Panel>
  <Panel title="Seeds">
    <ProductList products={shown} />
    <span>Start again</span>
    <button type="button" class="clear" onclick={() => (query = "")}></button> <!-- fault: button-name 4 -->
  </Panel>
</main>
<SiteFooter />
