/** The type of an element, from the tag that its selector names. */

type Last<Selector> = Selector extends `${string} ${infer Rest}` ? Last<Rest> : Selector;
type Before<Text, Mark extends string> = Text extends `${infer Head}${Mark}${string}` ? Head : Text;
type TagOf<Selector> = Before<Before<Before<Before<Last<Selector>, "#">, ".">, "[">, ":">;

export type Elements = HTMLElementTagNameMap & Pick<SVGElementTagNameMap, "svg" | "path">;

export type Selected<Selector> =
  TagOf<Selector> extends keyof Elements ? Elements[TagOf<Selector>] : HTMLElement;

export type Slots<Tags extends Record<string, keyof Elements>> = Record<string, HTMLElement> & {
  [Name in keyof Tags]: Elements[Tags[Name]];
};
