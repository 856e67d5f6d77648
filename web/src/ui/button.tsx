import { Check, Copy, LoaderCircle } from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import { useState } from 'react';
import type { ComponentProps } from 'react';
import { toast } from './toast.tsx';

export interface ButtonProps extends ComponentProps<'button'> {
  /** `danger` leads to something destructive, and `destroy` does it. */
  variant?: 'primary' | 'approve' | 'danger' | 'destroy' | 'ghost';
  small?: boolean;
  /** With no children, give an `aria-label`. */
  icon?: LucideIcon;
  /** It ignores clicks, but keeps the focus. */
  busy?: boolean;
  /** Only shown. `useKeys` makes it work. */
  shortcut?: string;
}

export function Button({
  variant,
  small,
  icon: Icon,
  busy,
  shortcut,
  className,
  children,
  onClick,
  ...rest
}: ButtonProps) {
  return (
    <button
      type="button"
      className={['button', variant, small && 'small', !children && 'bare', className].filter(Boolean).join(' ')}
      title={children ? undefined : rest['aria-label']}
      aria-disabled={busy || undefined}
      aria-keyshortcuts={shortcut}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
      {shortcut && <kbd aria-hidden>{shortcut.toUpperCase()}</kbd>}
    </button>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [isCopied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
    } catch {
      toast('This browser does not allow copying here. Select the text instead.', 'bad');
    }
  }
  return (
    <Button
      small
      variant="ghost"
      icon={isCopied ? Check : Copy}
      aria-label={label}
      onClick={() => void copy()}
      onBlur={() => setCopied(false)}
    />
  );
}
