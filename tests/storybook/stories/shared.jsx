const PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";

export const ImageWithoutAlt = ({ id }) => <img id={id} src={PIXEL} width="24" height="24" />;

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
