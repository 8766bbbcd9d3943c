"""The folders in which Hermes has shipped skills, from three editions of its documentation's catalog.

A home's manifest names only what its own version bundles, and a copy of a home may have no manifest at all.
"""

_FOLDERS = {
    "": "dogfood yuanbao",
    "apple": "apple-notes apple-reminders findmy imessage",
    "autonomous-ai-agents": "claude-code codex computer-use hermes-agent opencode",
    "creative": """architecture-diagram ascii-art ascii-video baoyu-comic baoyu-infographic claude-design comfyui
        creative-ideation design-md excalidraw humanizer manim-video p5js pixel-art popular-web-designs pretext sketch
        songwriting-and-ai-music touchdesigner-mcp""",
    "data-science": "jupyter-live-kernel",
    "devops": "webhook-subscriptions",
    "dogfood": "dogfood hermes-agent-setup",
    "email": "himalaya",
    "gaming": "minecraft-modpack-server pokemon-player",
    "github": """codebase-inspection github-auth github-code-review github-issues github-pr-workflow
        github-repo-management""",
    "inference-sh": "cli",
    "leisure": "find-nearby",
    "mcp": "mcporter native-mcp",
    "media": "gif-search heartmula songsee spotify youtube-content",
    "mlops": "huggingface-hub",
    "mlops/cloud": "lambda-labs modal",
    "mlops/evaluation": """evaluating-llms-harness huggingface-tokenizers lm-evaluation-harness nemo-curator saelens
        weights-and-biases""",
    "mlops/inference": "gguf guidance instructor llama-cpp obliteratus outlines serving-llms-vllm tensorrt-llm vllm",
    "mlops/models": "audiocraft clip llava segment-anything stable-diffusion whisper",
    "mlops/research": "dspy",
    "mlops/training": """accelerate axolotl flash-attention grpo-rl-training hermes-atropos-environments peft
        pytorch-fsdp pytorch-lightning simpo slime torchtitan trl-fine-tuning unsloth""",
    "mlops/vector-databases": "chroma faiss pinecone qdrant",
    "note-taking": "obsidian",
    "productivity": """airtable document-to-action-items docx google-workspace linear maps nano-pdf notion
        ocr-and-documents pdf powerpoint teams-meeting-pipeline xlsx""",
    "red-teaming": "godmode",
    "research": """arxiv blogwatcher domain-intel duckduckgo-search grounded-citations llm-wiki ml-paper-writing
        polymarket research-paper-writing""",
    "smart-home": "openhue",
    "social-media": "xitter xurl",
    "software-development": """code-review debugging-hermes-tui-commands dogfood hermes-agent-skill-authoring
        inspecting-hermes-desktop-dom node-inspect-debugger plan python-debugpy requesting-code-review simplify-code
        spike subagent-driven-development systematic-debugging test-driven-development writing-plans""",
}


def has_shipped(path: str) -> bool:
    category, _, folder = path.rpartition("/")
    return folder in _FOLDERS.get(category, "").split()
