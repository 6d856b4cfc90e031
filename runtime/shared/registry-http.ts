// The part of the registry's contract that says how an `http` tool's arguments become a request.

export type HttpMethod = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE' | 'HEAD' | 'OPTIONS';

/** OpenAPI's styles, Swagger's tab-separated lists, and `json` for a value that is sent as its JSON text. */
export type HttpStyle =
  'simple' | 'label' | 'matrix' | 'form' | 'spaceDelimited' | 'pipeDelimited' | 'tabDelimited' | 'deepObject' | 'json';

/** How a list or an object is written as text. With no style, a list repeats its key and an object is JSON. */
export interface HttpSerialisation {
  readonly style?: HttpStyle;
  readonly explode?: boolean;
}

export interface HttpParameter extends HttpSerialisation {
  readonly in: 'path' | 'query' | 'header' | 'cookie' | 'body';
  /** The name in the request, where it is not the argument's own. */
  readonly name?: string;
  /** Set where a value in the path keeps its slashes. */
  readonly multiSegment?: boolean;
}

/** One member of a form or of a multipart body. */
export interface HttpField extends HttpSerialisation {
  /** The value is `{ base64, filename?, contentType? }`, or the base64 text alone, or a list of those. */
  readonly file?: boolean;
  readonly contentType?: string;
}

export interface HttpBody {
  readonly format: 'json' | 'form' | 'multipart' | 'text' | 'base64';
  readonly contentType: string;
  /** The argument that is the whole body. Without it, the body is an object of the arguments that go nowhere else. */
  readonly argument?: string;
  /** Set where an object with no members is not sent. */
  readonly optional?: boolean;
  /** By their name in the request. */
  readonly fields?: Readonly<Record<string, HttpField>>;
}

export interface HttpPlan {
  /** Fixed members of the query. A value may hold `${NAME}`. */
  readonly query?: Readonly<Record<string, string>>;
  /** By argument. */
  readonly parameters?: Readonly<Record<string, HttpParameter>>;
  /** Without it, POST, PUT and PATCH send a JSON object or a form, and other methods send nothing. */
  readonly body?: HttpBody | false;
  /** Makes the result `{ status, headers, body }`, with these headers, whose names are in lower case. */
  readonly responseHeaders?: readonly string[];
  /** Set where a body that is off the output schema is given as `unexpectedBody`, which that schema declares. */
  readonly keepsUnexpectedBody?: boolean;
}
