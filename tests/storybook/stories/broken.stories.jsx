export default { title: "Broken" };

export const Throws = {
  render: () => {
    throw new Error("This story is broken on purpose");
  },
};
