// What the API sends. /openapi.json is the whole of it.

/**
 * @typedef {"queued" | "running" | "waiting" | "interrupted" | "completed" | "incomplete" | "failed" | "cancelled"} Status
 * @typedef {{id: string, sessionId: string, aiAgentId: string, message: string, recipe: string | null, parameters: Record<string, string>, status: Status, lastSeq: number, createdAt: number, updatedAt: number}} RunSummary
 * @typedef {{sessionId: string, title: string, status: Status, runs: number, startedAt: number, continuedAt: number}} Conversation
 * @typedef {{id: string, name: string, title: string, mediaType: string, size: number}} StoredFile
 * @typedef {{name: string, type: string, unit: string | null, note: string | null}} Column
 * @typedef {{id: string, title: string, columns: Column[], rowCount: number, notes: string[], complete: boolean}} DatasetSummary
 * @typedef {{kind: string, location: string, title: string, fetchedAt: string, snapshot: string | null, inputs: string[]}} Source
 * @typedef {string | number | null} Value
 * @typedef {DatasetSummary & {rows: Value[][], receipts: [number, string, boolean][][], sources: Source[]}} Dataset
 * @typedef {{dataset: Dataset, row: number, column: number}} Cell
 * @typedef {{id: string, kind: "question" | "approval", text: string, task: string, details: any}} Prompt
 * @typedef {{calls: number, totalTokens: number, cost: number | null}} Usage
 * @typedef {RunSummary & {answer: string | null, error: string | null, questions: Prompt[], usage: Usage, artifacts: StoredFile[], attachments: StoredFile[], datasets: DatasetSummary[]}} Run
 * @typedef {{type: string, subType: string | null, step: number, content: string, html?: string, timestamp: number, seq: number, data: any}} RunEvent
 * @typedef {{id: string, baseUrl: string, model: string | null, keyFoundIn: string | null}} Provider
 * @typedef {{installed: boolean, gigabytes: number, stage: "downloading" | "loading" | "ready" | "failed" | null, done: number, total: number, error: string | null}} LocalModel
 * @typedef {{provider: string | null, baseUrl: string | null, model: string | null, contextTokens: number | null, price: {input: number, output: number} | null, hasKey: boolean}} SavedModel
 * @typedef {{name: string, host: string | null, saved: boolean, fixed: boolean}} McpServer
 * @typedef {{inForce: {host: string, model: string | null} | null, model: SavedModel | null, mcpServers: McpServer[], location: string | null, fixed: string[], providers: Provider[], local: LocalModel, needsSignIn: boolean}} Settings
 * @typedef {{name: string, version: number, errand: string, parameters: Record<string, string>, attachments: number, steps: number, needsModel: object[]}} Recipe
 * @typedef {{id: string, name: string, recipe: string | null, cron: string, timeZone: string, parameters: Record<string, string>, enabled: boolean, nextAt: number | null, lastRun: RunSummary | null, lastError: string | null, message: string | null, recipeExists: boolean | null, attachments: StoredFile[], webhook: {url: string, secret: string | null} | null, email: string[], notify: {when: string[], query: string | null}}} Schedule
 */

export {};
