import { useState } from "react";
import { ImageWithoutAlt, sleep } from "./shared.jsx";

export default { title: "Form" };

function Form() {
  const [shown, setShown] = useState(false);
  return (
    <form>
      <button type="button" onClick={() => setShown(true)}>
        Show the preview
      </button>
      {shown && <ImageWithoutAlt id="after-play" />}
    </form>
  );
}

export const AfterPlay = {
  render: () => <Form />,
  play: async ({ canvas, userEvent }) => {
    const button = await canvas.findByRole("button");
    await sleep(800);
    await userEvent.click(button);
  },
};
