/** Of the console's own functions, which confirmed.js is given. */
declare function getEventListeners(node: Node): Record<string, { listener: any }[] | undefined>;
