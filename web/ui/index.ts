import "./tokens.css";
import "./base.css";
import "./controls.css";
import "./surfaces.css";

export * from "./api";
export * from "./button";
export * from "./drop";
export * from "./form";
export * from "./icon";
export * from "./layout";
export * from "./load";
export * from "./router";
export * from "./states";
export * from "./table";
export * from "./text";
export * from "./toast";
