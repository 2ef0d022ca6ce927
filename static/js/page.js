// The libraries that the page's Python stands on.
export { default as uPlot } from "uplot";

export const startPyScript = () => import("@pyscript/core/src");
