import typescript from "typescript-eslint";

export default typescript.config({
  files: ["**/*.{ts,tsx}"],
  extends: [typescript.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    eqeqeq: "error",
    "max-len": ["error", 120],
    "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    "no-restricted-syntax": ["error", {
      selector: "JSXIdentifier[name='dangerouslySetInnerHTML'], Identifier[name=/^(inner|outer)HTML$/]",
      message: "What users send stays text.",
    }],
  },
});
