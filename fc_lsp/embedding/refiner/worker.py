"""The refiner's worker. ONNX Runtime is large and can crash, so only this process imports it."""

from fc_lsp.processes import become_worker, importing, listen


def main() -> None:
    reply, inbox = become_worker(), listen()
    with importing():
        from fc_lsp.embedding.model import ModelError
        from fc_lsp.embedding.refiner.comparing import run_job
        from fc_lsp.embedding.refiner.messages import Failure
        from fc_lsp.embedding.transformer import import_runtime
    try:
        import_runtime()  # Before the first job comes.
        while True:
            if job := inbox.get():
                run_job(job, reply, is_cancelled=lambda: not inbox.empty())
    except Exception as error:  # The libraries raise plain `Exception`.
        reply(Failure(str(error) or type(error).__name__, isinstance(error, ModelError)))
    while True:  # The parent ends this process once it has read the failure.
        inbox.get()


if __name__ == "__main__":
    main()
