// What is typed into a list of related code or of uses narrows that list.
import type { Search } from "./rows";
import type { Server } from "./server";

const FILTER = /(?<!\S)(-?path|lang|in):("[^"]*"|\S*)/g;

export async function narrow(server: Server, search: Search, typed: string): Promise<Search> {
  const filters = [...typed.matchAll(FILTER)];
  const values = (name: string) =>
    filters.flatMap(([, key, value]) => (key === name && value ? [value.replaceAll('"', "")] : []));
  let { result } = search;
  if (search.request && filters.length) {
    result = await server.search(search.request.method, {
      ...search.request.params,
      include: values("path"),
      exclude: values("-path"),
      languages: values("lang").flatMap((names) => names.split(",")),
      content: values("in").at(-1),
    });
  }
  const words = typed.replace(FILTER, "").toLowerCase().match(/\S+/g);
  if (!words) return { ...search, result };
  const hits = result.hits.filter(({ row, shownPath, line }) =>
    words.every((word) => [row.title, shownPath, line].some((text) => text.toLowerCase().includes(word))),
  );
  return { ...search, result: { ...result, hits, total: undefined } };
}
