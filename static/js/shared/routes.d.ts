/** The type of the API's answer to a path, looked up in what `make check-js` generates. */

import type { paths } from "#api";

type Segments<Path> = Path extends `${infer First}/${infer Rest}` ? [First, ...Segments<Rest>] : [];

/** A route's segments, in which a parameter such as {id} takes any text. */
type Pattern<Parts> = { [At in keyof Parts]: Parts[At] extends `{${string}}` ? string : Parts[At] };

type RouteOf<Path extends string> = {
  [Route in keyof paths]: Segments<`/api/v1/${Path}`> extends Pattern<Segments<Route>>
    ? Route
    : never;
}[keyof paths];

type Json<Response> = Response extends { content: { "application/json": infer Body } }
  ? Body
  : null;

type Success<Operation> = Operation extends { responses: infer Responses }
  ? Json<Responses[keyof Responses & (200 | 201 | 202 | 204)]>
  : unknown;

type AnswerAt<Method extends string, Route extends keyof paths> = [Route] extends [never]
  ? unknown
  : Success<paths[Route][Lowercase<Method> & keyof paths[Route]]>;

/** Unknown if there is no such call, so that nothing can be read from it. */
export type Answer<Method extends string, Path extends string> = Path extends unknown
  ? AnswerAt<Method, RouteOf<Path>>
  : never;
