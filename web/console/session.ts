import { createContext } from "preact";
import { useContext } from "preact/hooks";

export type Role = "viewer" | "operator" | "admin" | "partner" | "driver";

export interface Me {
  name: string;
  role: Role;
  partner: string | null;
  limited: boolean;
  flows: { name: string; kind: string }[];
  version: string;
  public_url: string | null;
}

export interface Session extends Me {
  mayRead: boolean;
  mayOperate: boolean;
  mayAdminister: boolean;
  /** The names of the caller's flows of one kind. */
  flowsOf: (kind: string) => string[];
}

export const SessionContext = createContext<Me | null>(null);

export function useSession(): Session {
  const me = useContext(SessionContext)!;
  const mayOperate = me.role === "operator" || me.role === "admin";
  return {
    ...me,
    mayRead: mayOperate || me.role === "viewer",
    mayOperate,
    mayAdminister: me.role === "admin" && !me.limited,
    flowsOf: (kind) => me.flows.filter((flow) => flow.kind === kind).map((flow) => flow.name),
  };
}
