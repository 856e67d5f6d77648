import './nonce.ts';
import { useMutation } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { useState } from 'react';
import type { KeyboardEvent, ReactNode } from 'react';
import { Button } from './button.tsx';
import type { ButtonProps } from './button.tsx';
import { Failure } from './states.tsx';

interface DialogProps {
  title: ReactNode;
  wide?: boolean;
  onClose: () => void;
  children?: ReactNode;
}

/** Open for as long as it is rendered. The focus then goes back to where it was. */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const [opener] = useState(document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="overlay">
          <Radix.Content
            className={`dialog stack ${wide ? 'wide' : ''}`}
            aria-describedby={undefined}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            onInteractOutside={(event) => event.preventDefault()}
          >
            <Radix.Title>{title}</Radix.Title>
            {children}
            <Button small className="close" variant="ghost" icon={X} aria-label="Close" onClick={onClose} />
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface FormDialogProps<Result> extends DialogProps {
  /** The caption of its button. */
  submit: string;
  variant?: ButtonProps['variant'];
  disabled?: boolean;
  /** If it throws, the dialog stays open and says why. */
  action: () => Result | Promise<Result>;
  /** Default: `onClose`. */
  onDone?: (result: Result) => void;
}

function onKeyDown(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key !== 'Enter') return;
  // A key that is still held from opening the dialog has confirmed nothing.
  if (event.repeat && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
  else if (event.metaKey || event.ctrlKey) event.currentTarget.requestSubmit();
}

export function FormDialog<Result>(props: FormDialogProps<Result>) {
  const { submit, variant = 'primary', disabled, action, onDone, children, ...dialog } = props;
  const sending = useMutation({ mutationFn: async () => action() });
  return (
    <Dialog {...dialog}>
      <form
        className="stack"
        onKeyDown={onKeyDown}
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          if (!sending.isPending && !disabled)
            sending.mutate(undefined, { onSuccess: (result) => (onDone ?? dialog.onClose)(result) });
        }}
      >
        {children}
        <Failure error={sending.error} />
        <footer className="row">
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" variant={variant} busy={sending.isPending} disabled={disabled}>
            {submit}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
