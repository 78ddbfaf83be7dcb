export default { title: "Button" };

export const Labelled = {
  render: () => (
    <button id="labelled" type="button">
      Save
    </button>
  ),
};

export const IconOnly = {
  render: () => (
    <button id="icon-only" type="button">
      <svg width="24" height="24" aria-hidden="true">
        <circle cx="12" cy="12" r="8" />
      </svg>
    </button>
  ),
};
