import { lazy } from 'react';
import { Route, Switch } from 'wouter';
import { NoSuchPage } from '../ui/page.tsx';
import { GoalList } from './list.tsx';

const LiveGoal = lazy(() => import('./live.tsx'));

export default function Goals() {
  return (
    <Switch>
      <Route path="/goals" component={GoalList} />
      <Route path="/goals/:id">{({ id }) => <LiveGoal key={id} id={id} />}</Route>
      <Route component={NoSuchPage} />
    </Switch>
  );
}
