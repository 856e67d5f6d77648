# Any OpenAI-compatible server will do, such as llama.cpp's or Ollama's. From this folder:
#   MODEL_URL=http://127.0.0.1:11434/v1 MODEL=qwen3 tollgate run automations/triage.yaml
models:
  default: { provider: openai-compatible, base_url: '${MODEL_URL}', model: '${MODEL}' }
budgets:
  run: { max_tokens: 100000 }
