export default { title: "Card" };

export const FaintText = {
  render: () => (
    <p id="faint" style={{ color: "#bbb", background: "#fff", padding: 16 }}>
      Delivery takes three working days.
    </p>
  ),
};
