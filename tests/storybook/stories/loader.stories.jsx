import { ImageWithoutAlt, sleep } from "./shared.jsx";

export default { title: "Loader" };

export const Late = {
  loaders: [
    async () => {
      await sleep(700);
      return { id: "late" };
    },
  ],
  render: (_args, { loaded }) => <ImageWithoutAlt id={loaded.id} />,
};
