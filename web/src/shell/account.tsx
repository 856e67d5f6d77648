import { useMutation } from '@tanstack/react-query';
import { Check, ChevronsUpDown, KeyRound, LogOut, Monitor, Moon, Sun } from 'lucide-react';
import { DropdownMenu as Menu } from 'radix-ui';
import { explain, switchSession, tollgate } from '../api/client.ts';
import { useMe } from '../session/abilities.ts';
import { sentence } from '../ui/text.tsx';
import { toast } from '../ui/toast.tsx';
import { setTheme, theme, THEMES } from './theme.ts';

const ICONS = { system: <Monitor />, light: <Sun />, dark: <Moon /> };

export function Account() {
  const { member, role, credential } = useMe();
  const signOut = useMutation({
    mutationFn: () => tollgate.sessions.end(credential.id),
    onSuccess: () => switchSession(),
    onError: (error) => toast(`You are still signed in. ${explain(error)}`, 'bad'),
  });
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="account">
        <span className="unseen">Account: </span>
        <span className="avatar" aria-hidden>
          {member.slice(0, 1).toUpperCase()}
        </span>
        <span className="who grow">
          <strong className="clip">{member}</strong>
          <small className="muted">{sentence(role)}</small>
        </span>
        <ChevronsUpDown className="muted" />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content className="menu" sideOffset={6} collisionPadding={8} align="start">
          <Menu.RadioGroup value={theme.use()} onValueChange={setTheme} aria-label="Theme">
            {THEMES.map((name) => (
              <Menu.RadioItem key={name} value={name}>
                {ICONS[name]}
                <span className="grow">{sentence(name)} theme</span>
                <Menu.ItemIndicator asChild>
                  <Check />
                </Menu.ItemIndicator>
              </Menu.RadioItem>
            ))}
          </Menu.RadioGroup>
          <Menu.Separator />
          <Menu.Item asChild>
            <a href="#/sessions">
              <KeyRound /> Sessions
            </a>
          </Menu.Item>
          <Menu.Item onSelect={() => signOut.mutate()}>
            <LogOut /> Sign out
          </Menu.Item>
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}
