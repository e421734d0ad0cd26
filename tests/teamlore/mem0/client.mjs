// Use every call of Mem0's TypeScript client that Teamlore supports.
import assert from "node:assert/strict";
import MemoryClient, { MemoryNotFoundError } from "mem0ai";

const mem0 = new MemoryClient({ apiKey: process.env.KEY, host: process.env.HOST });
const filters = { user_id: "ana" };
const said = (answer) => answer.results.map((one) => one.memory);
await mem0.ping();

const chat = [
  { role: "user", content: "I'm vegetarian. I moved to Bristol." },
  { role: "assistant", content: "I hear that it is lovely." },
];
await mem0.add(chat, { userId: "ana", runId: "r", metadata: { snake_case: 1, camelCase: 2 } });
const [found] = (await mem0.search("Where do I live?", { filters, topK: 1, rerank: true })).results;
assert.deepEqual([found.memory, found.userId, found.runId], ["I moved to Bristol.", "ana", "r"]);
assert.deepEqual((await mem0.get(found.id)).metadata, { snake_case: 1, camelCase: 2 });

const raw = await mem0.add([{ role: "user", content: "Hello." }], { userId: "ana", infer: false });
const page = await mem0.getAll({ filters: { AND: [filters] }, page: 1, pageSize: 2 });
assert.deepEqual([page.count, said(page)], [3, ["Hello.", "I moved to Bristol."]]);

await mem0.update(found.id, { text: "I moved to Bath." });
await mem0.batchUpdate([{ memoryId: found.id, text: "I moved to York." }]);
await mem0.feedback({ memoryId: found.id, feedback: "POSITIVE", feedbackReason: null });
const history = (await mem0.history(found.id)).map((one) => one.newMemory);
assert.deepEqual(history, ["I moved to Bristol.", "I moved to Bath.", "I moved to York."]);
await mem0.delete(found.id, { deleteLinked: true });
await assert.rejects(mem0.get(found.id), MemoryNotFoundError);
await mem0.batchDelete([raw.results[0].id]);

for (const selector of [{}, { userId: undefined }, { userId: "ana", runId: "" }, { filters }]) {
  await assert.rejects(mem0.deleteAll(selector), { errorCode: "HTTP_400" });
}
await assert.rejects(mem0.add(chat, { userId: "ana", customInstructions: "x" }), /custom_instructions/);
const { results: users } = await mem0.users({ page: 1, pageSize: 10 });
assert.deepEqual(users.map((one) => [one.name, one.totalMemories]), [["ana", 1]]);
await mem0.deleteAll({ userId: "ana" });
assert.deepEqual(said(await mem0.getAll({ filters })), []);
await mem0.deleteUsers({ userId: "ana" });
console.log(`${(await mem0.users()).count} users left`);
