# The course and its tools, for Codespaces, and for sandboxed grading on a Mac or Windows.
# docs/anywhere.md has the commands.
FROM debian:bookworm-slim
RUN apt-get update -qq \
    && apt-get install -qq -y --no-install-recommends bubblewrap ca-certificates git python3-venv \
    && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/bvlab/bin:$PATH LANG=C.UTF-8
# The source is only lent to this step, so that the image holds no solution.
RUN --mount=type=bind,target=/source \
    python3 -m venv /opt/bvlab && pip install --quiet --no-cache-dir "/source[teach]"
WORKDIR /course
CMD ["bvlab", "--help"]
