<script setup>
defineProps({ title: String, note: String });
</script>

<template>
  <section class="panel">
    <h2>{{ title }}</h2>
    <slot />
    <footer v-if="note">{{ note }}</footer> <!-- fault: color-contrast 2 -->
  </section>
</template>

<style scoped>
.panel {
  border-top: 1px solid #888;
}

.panel footer {
  margin-top: 0.5rem;
  color: #9ab; /* colour: 2 */
}
</style>
