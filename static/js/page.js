// The libraries that the page's Python stands on.
import uPlot from "uplot";

Object.assign(provided, { uPlot, startPyScript: () => import("@pyscript/core/src") });
