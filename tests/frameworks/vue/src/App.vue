<script setup>
import Toggle from "@vueform/toggle";
import { computed, ref } from "vue";
import ProductList from "./ProductList.vue";
import ShopPanel from "./ShopPanel.vue";
import SiteFooter from "./SiteFooter.vue";

const PRODUCTS = [
  { id: "basil", name: "Basil", stock: 12 },
  { id: "chard", name: "Chard", stock: 0 },
];

const query = ref("");
const inStock = ref(false);
const shown = computed(() => PRODUCTS.filter(({ id, stock }) => id.includes(query.value) && (stock > 0 || !inStock.value)));
</script>

<template>
  <main>
    <h1>Seed Shop</h1>
    <p class="hint">Orders leave within two days.</p> <!-- fault: color-contrast 1 -->
    <ShopPanel title="Search" note="Results change as you type.">
      <!-- fault: label 1 --> <input
        v-model="query"
        type="search"
        name="query"
        autocomplete="off"
        spellcheck="false"
      />
      <button type="button" class="clear" @click="query = ''"></button> <!-- fault: button-name 1 -->
      <div>
        <span>In stock only</span>
      </div>
      <Toggle v-model="inStock" /> <!-- fault: aria-toggle-field-name 1 -->
    </ShopPanel>
    <ShopPanel title="Seeds">
      <ProductList :products="shown" />
      <span>Start again</span>
      <button type="button" class="clear" @click="query = ''"></button> <!-- fault: button-name 3 -->
    </ShopPanel>
  </main>
  <SiteFooter />
</template>
