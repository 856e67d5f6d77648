import { lazy } from 'react';
import { Route, Switch } from 'wouter';
import { NoSuchPage } from '../ui/page.tsx';
import { Library } from './library.tsx';

const Studio = lazy(() => import('./studio.tsx'));

export default function Orchestrations() {
  return (
    <Switch>
      <Route path="/orchestrations" component={Library} />
      <Route path="/orchestrations/:name">{({ name }) => <Studio key={name} name={name} />}</Route>
      <Route component={NoSuchPage} />
    </Switch>
  );
}
