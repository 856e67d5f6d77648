import { useState } from 'react';
import { explain, tollgate } from '../api/client.ts';
import { FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';
import { count } from '../ui/text.tsx';
import { toast } from '../ui/toast.tsx';

const base64Of = (file: File): Promise<string> =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split(',')[1] ?? '');
    reader.onerror = () => reject(new Error('It could not be read.'));
    reader.readAsDataURL(file);
  });

export function UploadDialog({ collection, onClose }: { collection: string; onClose: () => void }) {
  const [files, setFiles] = useState<File[]>([]);
  const [folder, setFolder] = useState('');

  /** One bad file stops no other. */
  async function upload(): Promise<void> {
    const failures: string[] = [];
    for (const file of files) {
      const slug = [...folder.trim().split('/').filter(Boolean), file.name].join('/');
      try {
        await tollgate.kb.documents.save(collection, slug, { base64: await base64Of(file) });
      } catch (error) {
        failures.push(`${file.name}: ${explain(error)}`);
      }
    }
    if (failures.length > 0)
      throw new Error([`${files.length - failures.length} of ${files.length} uploaded.`, ...failures].join('\n'));
    toast(`Uploaded ${count(files.length, 'document')}.`);
  }

  return (
    <FormDialog title="Upload documents" submit="Upload" action={upload} onClose={onClose}>
      <Field label="Files" hint="Markdown, text, HTML or PDF. Each replaces any document of its name.">
        <input
          required
          multiple
          type="file"
          accept=".md,.markdown,.txt,.html,.htm,.pdf"
          onChange={({ target }) => setFiles([...(target.files ?? [])])}
        />
      </Field>
      <Field label="Folder (optional)">
        <input placeholder="guides/on-call" value={folder} onChange={({ target }) => setFolder(target.value)} />
      </Field>
    </FormDialog>
  );
}
