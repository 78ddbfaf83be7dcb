<script>
  const { title, note, children } = $props();
</script>

<section class="panel">
  <h2>{title}</h2>
  {@render children()}
  {#if note}
    <footer>{note}</footer> <!-- fault: color-contrast 2 -->
  {/if}
</section>

<style>
  .panel {
    border-top: 1px solid #888;
  }

  .panel footer {
    margin-top: 0.5rem;
    color: #9ab; /* colour: 2 */
  }
</style>
