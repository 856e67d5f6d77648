import { z } from 'zod';
import type { ToolNature } from './classes.ts';

interface Preset {
  reads: string;
  high_risk?: string;
}

/** Exact names only: a tool that a server adds later stays gated until it is listed here. */
const PRESETS = {
  // @modelcontextprotocol/server-filesystem
  filesystem: {
    reads: `read_file read_text_file read_media_file read_multiple_files list_directory list_directory_with_sizes
      directory_tree search_files get_file_info list_allowed_directories`,
  },
  // @modelcontextprotocol/server-everything. Its get-env stays gated: the answer holds the server's secrets.
  everything: {
    reads: `echo get-sum get-tiny-image get-annotated-message get-structured-content get-resource-links
      get-resource-reference trigger-long-running-operation`,
  },
  // @modelcontextprotocol/server-memory
  memory: { reads: 'read_graph search_nodes open_nodes' },
  // mcp-server-git
  git: { reads: 'git_status git_diff git_diff_staged git_diff_unstaged git_log git_show git_branch' },
  // mcp-server-time
  time: { reads: 'get_current_time convert_time' },
  // github/github-mcp-server
  github: {
    reads: `actions_get actions_list get_job_logs get_workflow_run list_workflow_jobs issue_read list_issues
      list_issue_types search_issues get_label list_label list_notifications get_notification_details search_orgs
      projects_get projects_list list_pull_requests pull_request_read search_pull_requests get_commit
      get_file_contents get_latest_release get_release_by_tag get_tag list_branches list_commits list_releases
      list_tags search_code search_repositories`,
    high_risk: 'merge_pull_request',
  },
  // korotovsky/slack-mcp-server. Its usergroups_me stays gated: it also joins and leaves groups.
  slack: {
    reads: `conversations_history conversations_replies conversations_search_messages channels_list users_search
      usergroups_list`,
  },
  // @notionhq/notion-mcp-server. It marks only GET requests as read-only, so searches and queries are not listed.
  notion: {
    reads: `API-get-user API-get-users API-get-self API-get-block-children API-retrieve-a-block API-retrieve-a-page
      API-retrieve-a-page-property API-retrieve-page-markdown API-retrieve-a-comment API-retrieve-a-data-source
      API-list-data-source-templates API-retrieve-a-database`,
  },
  // Stripe's hosted server, mcp.stripe.com
  stripe: {
    reads: `get_stripe_account_info retrieve_balance list_coupons list_customers list_disputes list_invoices
      list_payment_intents list_prices list_products list_subscriptions search_stripe_resources
      fetch_stripe_resources search_stripe_documentation`,
    high_risk: 'create_refund finalize_invoice cancel_subscription update_subscription update_dispute',
  },
  // Linear's hosted server, mcp.linear.app
  linear: {
    reads: `get_issue list_issues list_comments list_cycles get_document list_documents list_issue_statuses
      get_issue_status list_issue_labels list_projects get_project list_project_labels list_teams get_team list_users
      get_user search_documentation`,
  },
  // @hubspot/mcp-server
  hubspot: {
    reads: `hubspot-get-user-details hubspot-list-objects hubspot-search-objects hubspot-batch-read-objects
      hubspot-get-schemas hubspot-get-engagement hubspot-get-property hubspot-list-properties
      hubspot-list-associations hubspot-get-association-definitions hubspot-get-workflow hubspot-list-workflows`,
  },
  // sooperset/mcp-atlassian
  atlassian: {
    reads: `jira_get_issue jira_search jira_get_project_issues jira_batch_get_changelogs jira_search_fields
      jira_get_field_options jira_get_transitions jira_get_all_projects jira_get_project_versions
      jira_get_agile_boards jira_get_board_issues jira_get_sprints_from_board jira_get_sprint_issues
      jira_get_link_types jira_get_worklog jira_get_user_profile confluence_search confluence_get_page
      confluence_get_page_children confluence_get_page_history confluence_get_comments confluence_get_labels
      confluence_search_user`,
  },
  // @sentry/mcp-server
  sentry: {
    reads: `whoami find_organizations find_teams find_projects find_releases get_release_details get_issue_details
      get_issue_activity get_issue_tag_values get_trace_details search_events search_issues search_issue_events
      search_docs`,
  },
  // @brave/brave-search-mcp-server. Web and news searches stay gated: their `goggles` may be any URL.
  'brave-search': {
    reads: 'brave_image_search brave_video_search brave_place_search brave_summarizer',
  },
  // @cocal/google-calendar-mcp
  'google-calendar': {
    reads: 'list-calendars list-events search-events get-event list-colors get-freebusy get-current-time',
  },
} satisfies Record<string, Preset>;

export const PresetName = z.enum(Object.keys(PRESETS) as (keyof typeof PRESETS)[]);
export type PresetName = z.infer<typeof PresetName>;

export function presetClass(name: PresetName, tool: string): ToolNature['declared'] {
  const preset: Preset = PRESETS[name];
  const lists = (names?: string): boolean => names?.split(/\s+/).includes(tool) ?? false;
  const by = `the ${name} preset`;
  if (lists(preset.high_risk)) return { effect: 'write', risk: 'high', by };
  return lists(preset.reads) ? { effect: 'read', by } : undefined;
}
