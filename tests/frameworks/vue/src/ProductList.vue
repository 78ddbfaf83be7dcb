<script setup>
defineProps({ products: Array });
</script>

<template>
  <select name="order"> <!-- fault: select-name 1 -->
    <option>By name</option>
    <option>By price</option>
  </select>
  <ul>
    <li v-for="product in products" :key="product.id">
      <img :src="`/photos/${product.id}.jpg`" /> <!-- fault: image-alt 1 2 -->
      <h3>{{ product.name }}</h3>
      <button v-if="product.stock > 0" type="button" class="action">
        <span class="sign" aria-hidden="true">+</span>
        Add to basket
      </button>
      <button v-else type="button" class="action"></button> <!-- fault: button-name 2 -->
    </li>
  </ul>
</template>
