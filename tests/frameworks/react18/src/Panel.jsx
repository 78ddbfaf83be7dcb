export function Panel({ title, note, children }) {
  return (
    <section className="panel">
      <h2>{title}</h2>
      {children}
      {note && <footer>{note}</footer> /* fault: color-contrast 2 */}
    </section>
  );
}
