/** What is used of static/vendor/tus, which a script element makes global. */

declare namespace tus {
  interface Answer {
    getStatus(): number;
    getHeader(name: string): string | undefined;
    getBody(): string;
  }

  interface Failure extends Error {
    originalResponse?: Answer | null;
  }

  interface Options {
    endpoint: string;
    uploadUrl: string | undefined;
    metadata: Record<string, string>;
    headers: Record<string, string>;
    chunkSize: number;
    retryDelays: number[];
    uploadDataDuringCreation: boolean;
    storeFingerprintForResuming: boolean;
    onUploadUrlAvailable(): void;
    onProgress(bytes: number): void;
    onAfterResponse(sent: { getMethod(): string }, answer: Answer): void;
    onShouldRetry(error: Failure): boolean;
    onError(error: Failure): void;
    onSuccess(): void;
  }

  class Upload {
    constructor(file: File, options: Options);
    /** Set by the time that `onUploadUrlAvailable` is called. */
    url: string;
    start(): void;
    abort(): Promise<void>;
  }
}
