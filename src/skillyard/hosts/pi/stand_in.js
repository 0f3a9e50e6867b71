// An extension that gives pi a stand-in model.
export default function (pi) {
  pi.registerProvider("skillyard", {
    baseUrl: process.env.SKILLYARD_STAND_IN,
    api: "openai-completions",
    apiKey: "unused",
    models: [
      {
        id: "stand-in",
        name: "stand-in",
        reasoning: false,
        input: ["text"],
        cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
        contextWindow: 10_000_000,
        maxTokens: 1000,
      },
    ],
  })
  // Another extension may have chosen another model, which must not be asked.
  pi.on("before_provider_request", (_, context) => {
    if (context.model?.provider !== "skillyard") process.exit(3)
  })
}
