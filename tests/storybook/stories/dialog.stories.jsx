import { createPortal } from "react-dom";

export default { title: "Dialog" };

export const Open = {
  render: () =>
    createPortal(
      <div id="dialog" role="dialog" aria-labelledby="dialog-title">
        <h2 id="dialog-title">Rename the file</h2>
        <input id="unlabelled" type="text" />
      </div>,
      document.body,
    ),
};
